// train_and_predict DATA.csv MODEL: the whole job, as a host application would do it.
#include <molweave/molweave.h>

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 3) return std::cerr << "usage: train_and_predict DATA.csv MODEL\n", 2;

  molweave::TrainOptions options;
  options.schedule.epochs = 20;
  const molweave::TrainResult trained = molweave::train(argv[1], options);
  std::cout << "test RMSE " << trained.test.mean.rmse.value() << "\n";
  trained.model.save(argv[2]);

  const molweave::Predictor predictor(molweave::Model::load(argv[2]));
  for (const molweave::Prediction& prediction : predictor.predict({"CC(=O)Nc1ccccc1", "C1CC"})) {
    std::cout << (prediction.ok() ? std::to_string(prediction.values[0]) : prediction.error)
              << "\n";
  }
}
